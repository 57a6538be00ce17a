<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="chip" routing="None">
    <host id="group" speed="1f"/>
  </zone>
</platform>
