"""What the commands share: inputs, answers, trials, findings, shrinking and the budget."""
