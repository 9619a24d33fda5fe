/** A test name that is never a threat. It keeps a list from being empty, and lets users test their blocking. */
export const CHECK_NAME = 'reefbell-check.invalid';

/**
 * The dashboard has a browser look up a random name below this one, and asks whether the filtering resolver saw the
 * lookup. Many systems answer for `.invalid` and `.test` by themselves, so the name is under example.com.
 */
export const DEVICE_TEST_ZONE = 'reefbell-check.example.com';
export const DEVICE_TEST_CODE = '[a-z0-9]{16}';
