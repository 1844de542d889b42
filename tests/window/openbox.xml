<?xml version="1.0" encoding="UTF-8"?>
<!-- No bindings: a window manager that grabs the buttons holds clicks back, and keys overtake them. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <keyboard/>
  <mouse/>
  <applications>
    <application class="*"><focus>yes</focus></application>
  </applications>
</openbox_config>
