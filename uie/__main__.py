"""`python -m uie`, for where the `uie` command is not on the path."""

from uie.cli.main import main

raise SystemExit(main())
