"""Polygon packages, as they are downloaded."""
