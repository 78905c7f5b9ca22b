"""A teacher's class: rosters, passages, collecting and scoring readings, and what they show."""
