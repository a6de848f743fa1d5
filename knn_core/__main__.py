from knn_core.cli import main

raise SystemExit(main())
