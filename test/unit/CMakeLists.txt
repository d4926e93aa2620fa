gpulsp_add_googletest(unit gpulsp-ide gpulsp-registry)
