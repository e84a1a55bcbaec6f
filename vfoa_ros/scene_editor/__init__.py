"""The page behind `vfoa scene`, on which a scene file is made by clicking on a picture."""
