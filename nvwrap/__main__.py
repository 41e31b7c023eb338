from nvwrap.launch import main

main()
