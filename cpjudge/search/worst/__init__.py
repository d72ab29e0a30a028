"""Looking for the valid input on which a solution takes longest, or takes most memory."""
