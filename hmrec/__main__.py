from hmrec.cli import main

main(prog_name="hmrec")
