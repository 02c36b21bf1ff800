"""The commands that release and grade an assignment."""

import typer

app = typer.Typer()
