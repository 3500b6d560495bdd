def pytest_addoption(pluginmanager):
    # Loads the plugin in a checkout where the package is not installed. `pytest_plugins` would be an
    # error whenever pytest runs from another folder and meets this file on its way to the goldens.
    pluginmanager.import_plugin("pytest_chp.plugin")
