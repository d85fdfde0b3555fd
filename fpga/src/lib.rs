//! Turns Kenyon's engines into iCE40 and ECP5 bitstreams with open tools.
