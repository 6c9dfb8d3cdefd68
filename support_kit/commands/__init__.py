"""The commands of `support-kit`. Each module has `add_arguments(parser)` and `run(args)`."""
