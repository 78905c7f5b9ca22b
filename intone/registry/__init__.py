"""Plugin contracts, result types and discovery."""
