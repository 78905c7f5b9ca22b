"""The web app: Gradio pages that anyone may use, and plain routes for those that need a role."""
