"""The `support-kit` command."""

from support_kit.cli.app import main

__all__ = ["main"]
