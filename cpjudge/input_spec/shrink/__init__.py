"""Making a failing input smaller. `inputs` starts it."""
