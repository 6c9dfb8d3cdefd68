from support_kit.cli import main

raise SystemExit(main())
