"""The built-in models. They use only what an outside plugin can: contracts, audio and text."""
