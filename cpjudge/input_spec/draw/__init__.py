"""Drawing random valid inputs. `inputs` starts it."""
