"""Text files, tables and zips as people save them, and spreadsheets as Excel needs them."""
