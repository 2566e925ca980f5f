"""The app's entry: navigation, and nothing else. Every page guards itself."""

from evalcore.ui.navigation import navigation

navigation().run()
