<!-- The reference's tabs, with one that leads back to the manual. -->
<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="no"/>
    <tab type="user" title="Manual" url="../index.html"/>
    <tab type="namespacelist" title="Namespaces"/>
    <tab type="classlist" title="Classes"/>
    <tab type="concepts" title="Concepts"/>
    <tab type="filelist" title="Headers"/>
  </navindex>
</doxygenlayout>
