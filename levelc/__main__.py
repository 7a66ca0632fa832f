from levelc.apps.cli.main import main

main()
