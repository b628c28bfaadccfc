"""The graph kernels of de Vries and de Rooij (2013), as explicit sparse feature maps."""
