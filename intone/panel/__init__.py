"""An expert panel: blind ratings in rounds, their agreement, and scorers measured and fitted by them."""
