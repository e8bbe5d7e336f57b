from satori.cli.main import main

main()
