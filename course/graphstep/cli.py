"""The student's command. Each subcommand imports what it needs, so that --help is instant."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from graphgrade.cli import PlainErrors, Version, skip_unused_grammar

app = typer.Typer(
    cls=PlainErrors,
    help="Take the Graphstep course. Begin with: graphstep start",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Folder = Annotated[
    str | None,
    typer.Argument(
        metavar="[DIR]",
        help="Your course folder. By default the one you are in, or else ./my-course.",
    ),
]


@app.callback()
def _options(context: typer.Context, version: Version = False) -> None:
    if context.invoked_subcommand != "start":
        skip_unused_grammar()
    # A Windows pipe cannot carry every character of a file name or a failure message.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def start(
    context: typer.Context,
    directory: Folder = None,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the link.")] = True,
    port: Annotated[int | None, typer.Option(help="The port to serve JupyterLab on.")] = None,
) -> None:
    """Set up your course folder and open it in JupyterLab.

    Any other option, written as --name=value, goes to JupyterLab.
    """
    from graphstep.student.handout import init
    from graphstep.student.lab import open_lab

    options = context.args
    if directory and directory.startswith("-"):
        options, directory = [directory, *options], None
    if not browser:
        options.append("--no-browser")
    if port is not None:
        options.append(f"--port={port}")
    open_lab(init(directory), options)


@app.command()
def init(directory: Folder = None) -> None:
    """Copy the notebooks to your course folder, and fetch corrections. Your work is kept."""
    from graphstep.student.handout import init

    init(directory)


@app.command()
def check(
    notebooks: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[NOTEBOOK]...",
            help="Notebooks, folders or assignments, such as colab1. By default, this folder.",
        ),
    ] = None,
) -> None:
    """Run the visible tests from a fresh kernel. The exit status is 1 if any fails."""
    from graphstep.student.checking import check

    raise typer.Exit(0 if check(*notebooks or []) else 1)


@app.command()
def submit(
    assignment: Annotated[
        Path, typer.Argument(help="An assignment or its folder, such as colab1.")
    ],
) -> None:
    """Check an assignment, then pack it into a zip for you to upload."""
    from graphstep.student.submitting import submit

    submit(assignment)
