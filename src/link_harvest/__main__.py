import sys

from link_harvest.cli import main

sys.exit(main())
