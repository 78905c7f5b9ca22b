"""Tables, migrations, queries and stored audio."""
