"""The `tickwise` command. Each topic adds a subcommand."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

import tickwise
from tickwise.collectives import command as replay_command
from tickwise.net import command as net_command
from tickwise.queueing import command as queue_command


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one subcommand. Bad input gives one line on standard error, and the status 2."""
    parser = _Parser(prog="tickwise", description=tickwise.__doc__)
    parser.add_argument("--version", action="version", version=tickwise.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    net_command.declare(
        commands.add_parser("net", help="simulate flows on a network", allow_abbrev=False)
    )
    queue_command.declare(
        commands.add_parser("queue", help="simulate or solve a JMT model", allow_abbrev=False)
    )
    replay_command.declare(
        commands.add_parser("replay", help="time collectives or GOAL schedules", allow_abbrev=False)
    )
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (tickwise.Error, OSError) as error:
        print(f"tickwise {options.command}: {error}".replace("\n", " "), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
