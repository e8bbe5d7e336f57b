from satori.frontends.cli.main import main

main()
