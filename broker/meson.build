service = declare_dependency()
