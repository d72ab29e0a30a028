"""A problem whose cases all have answers, as the files that another judge reads."""
