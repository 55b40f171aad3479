@"%PREFIX%\python.exe" -I "%PREFIX%\share\locuslab\finish.py" retire
