"""The Gradio pages and API, which anyone may use."""
