# Sets Jupyter Notebook up in $HOME, to serve the folder notebooks.
set -e
mkdir -p .jupyter notebooks/budget notebooks/weather
cat > .jupyter/jupyter_notebook_config.py <<END
c.NotebookApp.ip = '127.0.0.1'
c.NotebookApp.port = $PORT
c.NotebookApp.port_retries = 0
c.NotebookApp.token = 'sesame'
c.NotebookApp.notebook_dir = '$HOME/notebooks'
c.NotebookApp.allow_root = True
c.NotebookApp.open_browser = False
c.NotebookApp.enable_mathjax = False
c.FileContentsManager.delete_to_trash = False
END
printf 'day,mm\n1,4\n2,0\n3,11\n' > notebooks/weather/march.csv
printf 'day,mm\n1,4\n' > notebooks/weather/march-partial.csv
printf 'day,mm\n1,7\n2,2\n' > april.csv
echo 'The gauge is read at nine.' > notebooks/weather/untitled.txt
cat > notebooks/budget/trip.ipynb <<'END'
{"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
 "cells": [
  {"cell_type": "markdown", "metadata": {}, "source": "# Trip costs"},
  {"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": "costs = [180, 64]"},
  {"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": "print('Total', sum(costs))"}]}
END
