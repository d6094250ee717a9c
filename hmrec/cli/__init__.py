"""The `hmrec` command. It imports nothing heavy until a command needs it."""

import os
import sys
from typing import Any

import click

from hmrec.cli import build_commands, export_commands, query_commands, sql_commands
from hmrec.cli.process import configure_process
from hmrec.errors import HmrecError
from hmrec.urls import mask_secrets


class Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        configure_process()
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HmrecError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)
        except click.UsageError as error:  # it may repeat an argument
            if (message := mask_secrets(error.format_message())) != error.format_message():
                raise click.UsageError(message, error.ctx) from None
            raise
        except KeyboardInterrupt:
            click.echo("Stopped. What was published before stays published.", err=True)
            sys.stdout.flush()
            os._exit(130)  # a training thread may not have reached its next check yet


@click.group(
    cls=Commands,
    commands=[*build_commands.COMMANDS, *query_commands.COMMANDS, *export_commands.COMMANDS, *sql_commands.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="hmrec")
def main() -> None:
    """Next week's recommendations from a shop's purchase log.

    Try `hmrec demo`, or `hmrec build orders.csv`.
    """
