from microcast.cli.app import main

main()
