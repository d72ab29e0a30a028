"""A bench as text and as JSON. The page shares its rows and notes."""
