"""Values to text: tables, failure detail, JSON, JUnit, HTML and CSV."""
