from cornracer.cli import main

raise SystemExit(main())
