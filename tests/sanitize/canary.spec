; Reads its second binding, which canary.c puts out of bounds or out of alignment.
(kernel kind=qual
  (require (as_bool (constant binding=1))))
