#!/bin/sh
exec "$PREFIX/bin/python" -I "$PREFIX/share/locuslab/finish.py" install
