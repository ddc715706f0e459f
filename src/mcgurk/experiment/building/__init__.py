"""From a folder of clips to a folder that holds a whole study."""
