"""A passage as words and their accepted sounds, in Mandarin and English."""
