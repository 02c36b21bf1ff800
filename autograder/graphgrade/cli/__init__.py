"""The instructor's command. Each subcommand imports what it needs, so that --help is instant."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from graphgrade.cli import _grading, _teaching
from graphgrade.errors import GraphgradeError


def skip_unused_grammar() -> None:
    """Keep jsonschema from an optional package that spends over a second on a grammar.

    No notebook schema uses it. Other code in a Jupyter server might, so never call this in one.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


class PlainErrors(TyperGroup):
    """Ends a command that meets a user's error with its message and exit status 1."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (GraphgradeError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from error


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("graphstep"))
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
]

app = typer.Typer(
    cls=PlainErrors,
    help="Release, grade and report on an nbgrader course. Run it in the course's folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(_grading.app)
app.add_typer(_teaching.app)


@app.callback()
def _options(version: Version = False) -> None:
    skip_unused_grammar()
