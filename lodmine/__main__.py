"""`python -m lodmine` is the command line."""

from lodmine.cli import main

raise SystemExit(main())
