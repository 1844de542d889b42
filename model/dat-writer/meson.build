# The trace.dat writer stands alone, so that the capture helper links nothing else of the model.
