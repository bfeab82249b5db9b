class Posterior:
    def __init__(self,*a): self.a=a
