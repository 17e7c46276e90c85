"""What can be learnt about a model without changing it."""
