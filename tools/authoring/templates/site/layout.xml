<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title="Home"/>
    <tab type="pages" visible="yes" title="Labs and manual" intro="Every page of the course."/>
    <tab type="namespacelist" visible="yes" title="Functions" intro="The functions, by namespace."/>
    <tab type="classlist" visible="yes" title="Classes" intro="The classes of the libraries."/>
    <tab type="filelist" visible="yes" title="Headers" intro="The headers of the libraries."/>
  </navindex>
</doxygenlayout>
