from levelc.cli.main import main

main()
