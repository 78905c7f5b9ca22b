"""`intone serve`."""

from argparse import Namespace

from intone.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="start the web app")
    parser.add_argument("--host", help="0.0.0.0 lets other machines in (127.0.0.1, except on a Space)")
    parser.add_argument("--port", type=int, help="the first free one from 7860, unless given")
    parser.add_argument("--no-browser", action="store_true", help="only print the sign-in link")
    parser.add_argument("--public", action="store_true", help="others reach it through a reverse proxy")
    parser.set_defaults(run=_serve)


def _serve(options: Namespace) -> None:
    from intone.ui.launch import serve

    serve(options.host, options.port, open_browser=not options.no_browser, public=options.public)
